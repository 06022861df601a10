"""Networks made from a network, with the same function in another form."""
