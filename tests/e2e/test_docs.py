"""The manual's commands run, its code is that of the examples, and its links lead somewhere."""
import re

import pytest

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)```", re.S)


def each_page(test):
    return pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)(test)


@pytest.mark.parametrize("page", [page for page in PAGES if "```sh\n" in page.read_text()],
                         ids=lambda page: page.stem)
def test_a_pages_shell_blocks_run_in_order(lab, page):
    """With the files that it tells the reader to save. `text` blocks show what must be printed."""
    printed = ""
    for file, language, text in FENCE.findall(page.read_text()):
        if file:
            (lab.folder / file).write_text(text)
        elif language == "sh":
            printed = lab.shell(
                "bash", "-ec", f"exec 2>&1; trap 'kill $(jobs -p) 2>&-' ERR\n{text}")
        elif language == "text":
            assert shape_of(text) in shape_of(printed)


def shape_of(output):
    return re.sub(r"\s+", " ", re.sub(r"-?\d[\d.e-]*", "0", output))


@each_page
def test_each_command_and_option_that_is_named_exists(lab, page):
    text = page.read_text()
    uses = re.findall(r"(?:`|^ *(?:\$ )?)gaintune ([a-z]+)([^`\n]*)", "\n".join(
        [*re.findall(r"`[^`\n]+`", text), *(block for *_, block in FENCE.findall(text))]), re.M)
    for command, rest in uses:
        usage = lab(command, "--help").stdout
        assert all(option in usage for option in re.findall(r"--[a-z-]+", rest.split("#")[0]))


def test_each_command_and_option_is_in_the_manual(lab):
    manual = "".join(page.read_text() for page in PAGES)
    for command in re.findall(r"^  (\w+)", lab("--help").stdout, re.M):
        assert f"`{command}" in (ROOT / "docs/commands.md").read_text()
        for option in re.findall(r"--[a-z-]+", lab(command, "--help").stdout):
            assert option in manual


def test_the_code_of_the_plugins_page_is_that_of_the_examples():
    def squeezed(text):
        return "".join(text.split())

    sources = squeezed("".join(file.read_text() for file in ROOT.glob("examples/plugin*/*.*")))
    code = [text for _, language, text in FENCE.findall((ROOT / "docs/plugins.md").read_text())
            if language in ("c", "cpp", "cmake")]
    assert len(code) >= 4 and all(squeezed(text) in sources for text in code)


@each_page
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
