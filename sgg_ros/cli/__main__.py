from sgg_ros.cli import main

main()
