"""GLSL 120, which every OpenGL that VisPy runs on accepts."""
