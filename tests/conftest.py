from hypothesis import HealthCheck, settings

# The same examples on every run, and no test that depends on the clock.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
