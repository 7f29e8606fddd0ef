kiln_layer(operators PUBLIC kiln_operator kiln_deck)
