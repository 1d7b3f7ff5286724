"""Granules with soft edges: terms, rules, clusters, trees and summaries."""
