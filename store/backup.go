package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"shelfd/internal/fault"
)

const (
	backupsName = "backups"
	// A scheduled backup is numbered, because its date may be wrong.
	scheduledName = "shelfd-%06d-%s.db"
	scheduledGlob = "shelfd-[0-9]*-*.db"
)

// BackupFile is a scheduled backup.
type BackupFile struct {
	Path  string    `json:"path"`
	Bytes int64     `json:"bytes"`
	Time  time.Time `json:"time"`
}

// Backup writes a consistent copy of the archive, while events keep coming.
// An earlier file at path is replaced only once the copy is whole.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.owns(path) {
		return fault.New(fault.Internal, "", "%s is one of the archive's own files", path).
			WithFix("name another")
	}
	err := replaceFile(path, func(temporary string) error {
		db, err := sql.Open("sqlite", dataSource(s.Path(), "mode=ro"))
		if err != nil {
			return err
		}
		_, err = db.ExecContext(ctx, "VACUUM INTO ?", temporary)
		return errors.Join(err, db.Close())
	})
	if err = s.noteDamage(err); err != nil && !errors.Is(err, ErrDamaged) {
		return fault.New(fault.Internal, "", "back up to %s: %w", path, err).
			WithFix("choose a directory that exists, can be written and has room")
	}
	return err
}

func (s *Store) owns(path string) bool {
	dir, dirErr := os.Stat(filepath.Dir(path))
	own, ownErr := os.Stat(s.dir)
	name := filepath.Base(path)
	return dirErr == nil && ownErr == nil && os.SameFile(dir, own) && (strings.HasPrefix(name, archiveName) || name == lockName || name == reserveName)
}

// BackupDir is where scheduled backups go.
func (s *Store) BackupDir() string {
	if s.backupDir != "" {
		return s.backupDir
	}
	return filepath.Join(s.dir, backupsName)
}

// Backups lists the scheduled backups, oldest first.
func (s *Store) Backups() []BackupFile {
	entries, _ := os.ReadDir(s.BackupDir()) // no directory, no backups
	backups := []BackupFile{}
	for _, entry := range entries {
		scheduled, _ := filepath.Match(scheduledGlob, entry.Name()) // the pattern is constant
		if file, err := entry.Info(); err == nil && scheduled {
			backups = append(backups, BackupFile{filepath.Join(s.BackupDir(), entry.Name()), file.Size(), file.ModTime()})
		}
	}
	return backups
}

// Rotate makes a scheduled backup, then removes all but the newest keep.
func (s *Store) Rotate(ctx context.Context, now time.Time, keep int) error {
	if err := os.MkdirAll(s.BackupDir(), 0o750); err != nil {
		return fault.New(fault.Internal, "", "%w", err).
			WithFix("set backup.dir to a place that this user can write")
	}
	backups := s.Backups()
	number := 0
	if len(backups) > 0 {
		_, _ = fmt.Sscanf(filepath.Base(backups[len(backups)-1].Path), "shelfd-%d-", &number) // the glob matched a digit
	}
	// A power cut during an earlier try may have left its part behind, under another date.
	parts, _ := filepath.Glob(filepath.Join(s.BackupDir(), scheduledGlob+".part*"))
	for _, part := range parts {
		os.Remove(part)
	}
	path := filepath.Join(s.BackupDir(), fmt.Sprintf(scheduledName, number+1, now.Format(time.DateOnly)))
	if err := s.Backup(ctx, path); err != nil {
		return err
	}
	errs := []error{os.Chtimes(path, now, now)}
	for _, old := range backups[:max(0, len(backups)+1-keep)] {
		errs = append(errs, os.Remove(old.Path))
	}
	return errors.Join(errs...)
}
