package disk

import "golang.org/x/sys/windows"

// Measure gives the space of the file system that holds dir.
func Measure(dir string) (Space, error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return Space{}, err
	}
	var free, total uint64
	err = windows.GetDiskFreeSpaceEx(path, &free, &total, nil)
	return Space{TotalBytes: int64(total), FreeBytes: int64(free)}, err
}
