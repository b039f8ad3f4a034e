"""Any matrix expression of the claim language, evaluated on random draws."""
