d4r_cli = []
