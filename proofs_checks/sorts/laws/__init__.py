"""The methods for random variables with named laws."""
