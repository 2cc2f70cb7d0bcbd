package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/disk"
)

// Restore replaces a data directory's archive with a backup, under a new epoch.
// The backup is checked first. The archive that was there moves to the returned
// directory, which is empty text if there was none.
func Restore(ctx context.Context, dir, backup string) (kept string, err error) {
	if file, err := os.Stat(backup); err != nil || !file.Mode().IsRegular() {
		return "", fault.New(fault.Internal, "", "%s is not a file", backup).
			WithFix("name one that shelfd backup made")
	}
	if err := refuseLaterFormat(backup); err != nil {
		return "", err
	}
	lock, err := lockDirectory(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	archive := filepath.Join(dir, archiveName)
	err = replaceFile(archive, func(temporary string) (err error) {
		if err := stageBackup(ctx, backup, temporary); err != nil {
			return err
		}
		kept, err = keepAside(archive)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("nothing was restored: %w", err)
	}
	return kept, nil
}

func stageBackup(ctx context.Context, backup, temporary string) error {
	if err := copyFile(backup, temporary); err != nil {
		return fault.New(fault.Internal, "", "%w", err).
			WithFix("free room for a copy of the backup")
	}
	// A copy of a data directory, or an archive kept aside, has its last commits in a WAL.
	if err := copyFile(backup+"-wal", temporary+"-wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	finding, err := findDamage(ctx, temporary, "integrity_check")
	if err != nil {
		return err
	} else if finding != "" {
		return fault.New(fault.Internal, "", "%s is damaged or is not a shelfd backup (%s)", backup, finding).
			WithFix("try an earlier one")
	}
	const renew = `UPDATE settings SET value = ? WHERE key IN ('epoch', 'lineage'); PRAGMA journal_mode = WAL`
	return execOn(temporary, renew, newEpoch())
}

// keepAside gives the archive a second home and clears its WAL away. The
// archive itself stays until the rename, so a crash never leaves none.
func keepAside(archive string) (kept string, err error) {
	for _, suffix := range []string{"", "-wal"} {
		if _, err := os.Stat(archive + suffix); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if kept == "" {
			if kept, err = os.MkdirTemp(filepath.Dir(archive), "replaced-"); err != nil {
				return "", err
			}
		}
		if to := filepath.Join(kept, archiveName+suffix); os.Link(archive+suffix, to) != nil {
			if err := copyFile(archive+suffix, to); err != nil {
				return "", err
			}
		}
		if err := disk.SyncDir(kept); err != nil {
			return "", err
		}
	}
	for _, suffix := range []string{"-wal", "-shm", witnessSuffix} {
		if err := os.Remove(archive + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return kept, disk.SyncDir(filepath.Dir(archive))
}
