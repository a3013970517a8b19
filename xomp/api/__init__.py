"""The Python API: load a program, run passes on it, compile it and call its procedures.

`program.py` holds the IR and `library.py` the compiled code. `interfaces.py` reads what each
procedure expects before lowering erases it, and `arguments.py` holds Python's values to that.
"""
