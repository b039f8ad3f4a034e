def hints_for(*a):
    return ()
