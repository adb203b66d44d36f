"""The OpenGL contexts and passes that both games are drawn with.

canvas.py         Lets VisPy draw in a context that Qt or EGL made.
headless.py       EGL's context.
qt.py             Starts Qt, and makes its hidden context.
offscreen.py      Whichever of those two contexts works.
scene.py          One frame, from the kernels to the screen.
buffers.py        The buffers and textures that kernels write.
blocks.py         The instanced cubes.
point_sprites.py  A faster way to draw them on a software renderer.
blending.py       Transparent draws.
target.py         Render targets, and full-screen passes.
postprocess.py    The HDR target, MSAA and tone mapping.
bloom.py          The glow.
shaders/          The GLSL files.
"""
