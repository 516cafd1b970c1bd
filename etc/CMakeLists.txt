# Installing enables nothing: these are samples to copy.
install(DIRECTORY example DESTINATION share/sadvise COMPONENT Manual)
install(FILES plugstack.conf sadvise.yaml DESTINATION share/sadvise COMPONENT Manual)
