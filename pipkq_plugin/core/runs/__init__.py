"""How a job is declared, checked and run, whichever interface asks for it."""
