// The program kiln: the driver's commands, for the mini-apps of this folder.
#include "apps.hpp"

int main(int argc, char** argv) { return kiln::main(argc, argv, kiln::apps::all()); }
