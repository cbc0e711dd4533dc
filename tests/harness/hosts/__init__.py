"""Clusters of many hosts, in namespaces, and what runs on such hosts."""
