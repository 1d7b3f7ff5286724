"""Whether a recipe holds on new data: the scikit-learn transformer, cross-validation and drift."""
