"""Fitting and measuring the detectors on labelled folders."""
