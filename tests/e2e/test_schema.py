"""The JSON Schema takes what the program takes, and knows the same keys."""
import copy
import json
import re
import subprocess

import jsonschema
import pytest

from harness import PROGRAM, ROOT, mass_campaign

SCHEMA = json.loads(subprocess.check_output([PROGRAM, "schema"]))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)

EVERYTHING = mass_campaign(
    controller={"pid": {"min": -9}, "lqr": {
        "plant": {"plant": "mass"}, "Q": ["kp", 1], "R": [1], "gains": [["f1", "f2"]]}},
    search={"kernel": {"name": "rq"}, "acquisition": {"name": "es"}, "noise": {"max": 1}},
    constraints={"over": {"max": 1}}, safety={"rest": 0})


def parsed(text):
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|//.*', lambda found: found[1] or "", text))


def blocks(value, schema, path=()):
    """The path and the keys' schemas of each object in `value` that the schema closes."""
    if not isinstance(value, dict):
        return
    schema = schema.get("anyOf", [schema])[-1]
    if "$ref" in schema:
        schema = SCHEMA["definitions"][schema["$ref"].split("/")[-1]]
    keys = schema.get("properties", {})
    for case in schema.get("allOf", []):
        if jsonschema.Draft7Validator(case["if"]).is_valid(value):
            schema = case["then"]
            keys = {key: keys.get(key, own) for key, own in schema["properties"].items()}
    if schema.get("additionalProperties") is False:
        yield path, keys
    for key, member in value.items():
        yield from blocks(member, keys.get(key) or schema["additionalProperties"], (*path, key))


def changed(path, key, value):
    campaign = block = copy.deepcopy(EVERYTHING)
    for step in path:
        block = block[step]
    block[key] = value
    return campaign


BLOCKS = list(blocks(EVERYTHING, SCHEMA))


def test_every_example_is_valid():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    files = [*ROOT.glob("examples/**/*.json"), *ROOT.glob("tests/bench/tuning/tasks/*/*.json")]
    assert len(files) > 20
    for file in files:
        VALIDATOR.validate(parsed(file.read_text()))


def test_each_part_of_the_schema_is_reached_below():
    assert len(BLOCKS) >= json.dumps(json.loads((ROOT / "cli/schema.json").read_text())).count(
        '"additionalProperties": false') + 4  # the four that name a plugin


@pytest.mark.parametrize("path, keys", BLOCKS, ids=[".".join(path) for path, _ in BLOCKS])
def test_the_program_knows_the_same_keys_and_refuses_what_the_schema_does(lab, path, keys):
    def complaint(key, value):
        campaign = changed(path, key, value)
        if VALIDATOR.is_valid(campaign):
            return None
        lab.write(campaign)
        return lab("check", "c.json", status=2).stderr

    assert set(complaint("zzzzzzzzzzzz", 1).split("of: ")[1].strip().split(", ")) == set(keys)
    for key in set(keys) - {"$schema"}:
        for wrong in [True, -1, "unheard of", [[[]]]]:
            complaint(key, wrong)


def test_the_key_for_editors_may_come_and_go(lab):
    lab.run(EVERYTHING, "--trials", 1)
    lab.run({"$schema": "campaign.schema.json", **EVERYTHING}, "--trials", 2)
    assert lab.json("status")["trials"] == 2
