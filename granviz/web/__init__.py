"""The app, its routes, and the controls and pictures that pages are made of."""
