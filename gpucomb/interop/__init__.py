"""CuPy arrays in VisPy's visuals, buffers and textures. See docs/interop.md.

CUDA and OpenGL can use the same memory on a card, but only in turn:

1. Register the OpenGL buffer with CUDA. This is slow, so it is done once, at the first map.
2. Map it. CUDA now has the buffer, and tells its address, which is wrapped as a CuPy array.
3. Unmap it. OpenGL has the buffer again, and draws only after the kernels have finished.
4. Unregister it, before it is reallocated or deleted.

Where the driver refuses step 1 or 2, every map from then on lends ordinary device memory instead,
and the unmap copies that to OpenGL through the host. The caller's code is the same.
With no card at all, a map lends a NumPy array.

The files, in the order to read them:

    driver.py    The CUDA driver's call for each step.
    opengl.py    What those calls need of VisPy: a current context, and a buffer's OpenGL name.
    buffer.py    SharedBuffer, which takes the steps in order, or falls back to the copy.
    staging.py   A SharedBuffer that OpenGL copies on to a texture or a buffer after each map.
    texture.py   SharedTexture, which is a texture and its staging buffer.
    warning.py   What the user is told about a fallback.
    visuals.py   set_data, which tells where an array is, and picks the visual's adapter.
    adapter.py   What the adapters share: when to copy, and each canvas's staging buffer.
    images.py    The adapters for Image and Volume.
    markers.py   The adapter for Markers.
    lines.py     The adapter for Line.
    values.py    Checking positions, colours and sizes.

This package imports no Qt. Of gpucomb it needs only system/dlpack.py, for foreign arrays.
"""

from gpucomb.interop.buffer import SharedBuffer
from gpucomb.interop.driver import drawing_card
from gpucomb.interop.texture import SharedTexture
from gpucomb.interop.visuals import set_data

__all__ = ["SharedBuffer", "SharedTexture", "drawing_card", "set_data"]
