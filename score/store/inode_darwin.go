package store

func inodeOf(path string) (inode, error) { return statInode(path) }
