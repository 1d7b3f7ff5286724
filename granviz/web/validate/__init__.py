"""Cross-validation and Drift, which are views of the Model page."""
