from saidwhy.proxy.cli import main

main()
