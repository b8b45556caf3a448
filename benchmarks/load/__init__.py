"""One lean tic-tac-toe driver for every server, so that none is loaded differently from another."""
