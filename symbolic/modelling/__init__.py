"""What a model is: parameters, named quantities and matrices."""
