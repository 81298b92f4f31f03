"""A whole program: its host code runs in a process of its own, and tiletune is its device."""
