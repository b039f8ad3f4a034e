"""Expressions, the claim language, the models' closed forms, exact provers and printers."""
