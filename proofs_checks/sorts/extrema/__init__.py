"""The methods for sup, inf, argmin and argmax, and for hidden constants."""
