from roadqa.cli import main

main(prog_name="roadqa")
