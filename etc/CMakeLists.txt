# Installing enables nothing: these are samples to copy.
install(DIRECTORY example plugstack.conf sadvise.yaml DESTINATION share/sadvise COMPONENT Manual)
