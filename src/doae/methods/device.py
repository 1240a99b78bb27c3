"""Where a method does its learning."""

from doae.methods.table import METHODS, StackRecipe


def device_of(method: str) -> str:
    """JAX takes a GPU if it has been installed for one, and finds it."""
    if not isinstance(METHODS[method].recipe, StackRecipe):
        return "CPU"
    import jax

    device = jax.devices()[0]
    return (
        "CPU" if device.platform == "cpu" else f"{device.platform.upper()} ({device.device_kind})"
    )
