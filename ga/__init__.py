"""Curve cleaning on plain arrays: the genetic search for keys, denoising and key poses."""
