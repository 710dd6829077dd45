#include "program.hpp"

int main(int argc, char** argv) { return gaintune::run_program(argc, argv); }
