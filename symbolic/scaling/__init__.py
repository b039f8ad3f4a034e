"""The leading behaviour of risk and norm when the spectrum and the target are power laws."""
