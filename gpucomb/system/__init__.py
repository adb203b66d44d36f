"""What gpucomb asks of the machine and of other libraries. Nothing here knows of games.

atomic_write.py   replacing a file whole
dlpack.py         reading another library's arrays safely
memory.py         refusing what cannot fit
progress.py       how long work reports, and how it is stopped
progress_line.py  showing those reports in a terminal
versions.py       the versions that a report names
"""
