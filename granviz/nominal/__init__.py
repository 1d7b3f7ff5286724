"""Distance, quantification and classing of the levels of categories (Rosario et al., InfoVis 2003)."""
