"""Proofs about networks over real inputs, by linear bounds and branch and bound.

A question is put as a search for an input, within a box, that meets some linear conditions.
`query` collects the units and `logic` the conditions; `branch_and_bound.search` answers.
"""
