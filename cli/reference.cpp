// The manual page and the shell's completion, from the table of commands.
#include <fmt/format.h>

#include "cli/common/text.hpp"
#include "commands.hpp"

namespace gaintune {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '-' || c == '\\') escaped += '\\';
    escaped += c == '\\' ? 'e' : c;
  }
  return escaped;
}

constexpr const char* manual_head = R"(.TH GAINTUNE 1 "" "gaintune )" GAINTUNE_VERSION R"("
.SH NAME
gaintune \- tune a controller's gains on a real rig, in few experiments
.SH SYNOPSIS
.B gaintune
.I COMMAND
.RI [ OPERAND ...]
.RI [ OPTION ...]
.SH DESCRIPTION
A campaign file describes the rig, the control law and a cost.
gaintune runs the experiments, stops the rig if a limit is crossed or anything fails,
and stores every result in SQLite, so that an interrupted campaign resumes.
.PP
.I FILE
is a campaign file or its database.
Results go to standard output, and progress and errors to standard error.
.SH COMMANDS
)";

constexpr const char* manual_tail = R"(.SH EXIT STATUS
0 done, 1 failed, 2 bad usage or input, 3 stopped early.
.SH ENVIRONMENT
.TP
.B GAINTUNE_PLUGIN_PATH
Further folders with plugins, separated by colons.
.SH EXAMPLE
.nf
gaintune init pd
gaintune run pd.json
gaintune report pd.json
.fi
.SH SEE ALSO
The manual, in
.I share/doc/gaintune/docs
under the installation's prefix. Read
.I safety.md
there before you leave a rig running.
)";

/// Where it offers nothing, bash offers the names of files.
constexpr const char* completion =
    R"sh(# Completion of gaintune for bash, and for zsh after bashcompinit.
_gaintune() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} offers=
    if ((COMP_CWORD == 1)); then
        offers='{} --help --version'
    elif [[ $word == -* ]]; then
        case $command in
{}        esac
    elif [[ $command == init ]]; then
        offers=$("${{COMP_WORDS[0]}}" init 2>/dev/null | cut -d ' ' -f 1)
    fi
    COMPREPLY=($(compgen -W "$offers" -- "$word"))
}}
complete -o default -F _gaintune gaintune
)sh";

}  // namespace

Exit manual_command(const Arguments& /*arguments*/) {
  std::string page = manual_head;
  for (const CommandLine& line : command_lines()) {
    page += fmt::format(".SS {}\n{}.\n", roff(line.synopsis()), roff(line.summary));
    for (const Option& option : line.options)
      page += fmt::format(".TP\n.B {}\n{}\n", roff(option.usage()), roff(option.help));
  }
  show(page + manual_tail);
  return done;
}

Exit completion_command(const Arguments& /*arguments*/) {
  Names commands;
  std::string cases;
  for (const CommandLine& line : command_lines()) {
    commands.emplace_back(line.name);
    cases += fmt::format("        {}) offers='", line.name);
    for (const Option& option : line.options) cases += fmt::format("--{} ", option.name);
    cases += "--help' ;;\n";
  }
  show(fmt::format(completion, fmt::join(commands, " "), cases));
  return done;
}

}  // namespace gaintune
