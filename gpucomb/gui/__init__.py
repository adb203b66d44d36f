"""The Qt application and its windows."""
