"""The theory of each model: parameters, named quantities and their derivations."""
