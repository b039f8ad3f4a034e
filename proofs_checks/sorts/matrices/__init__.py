"""Proofs about matrices of every size."""
