kiln_tests(deck LIBRARIES kiln_deck RANKS 3)
