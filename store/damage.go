package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"shelfd/internal/fault"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// CheckedAtOpen is the size up to which Open reads the whole archive. A larger
// one would delay the start, and is left to Verify.
const CheckedAtOpen = 32 << 20

// ErrDamaged means that the archive's file is not as it was written.
var ErrDamaged = errors.New("the archive is damaged")

func resultCode(err error) int {
	var failure *sqlite.Error
	if errors.As(err, &failure) {
		return failure.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

func isDamage(err error) bool {
	code := resultCode(err)
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// damaged names the damage and the way back.
func (s *Store) damaged(finding string) error {
	wayBack := "stop shelfd and run: shelfd restore FILE, with a backup; with none, move " + s.dir + " away to start afresh"
	if backups := s.Backups(); len(backups) > 0 {
		wayBack = "stop shelfd and run: shelfd restore " + backups[len(backups)-1].Path
	}
	return fault.New(fault.Internal, "", "%s: %w (%s), and has been left as it is", s.Path(), ErrDamaged, finding).
		WithFix("%s", wayBack)
}

// Damage is the damage found since Open, if any. Once there is some, every Write fails with it.
func (s *Store) Damage() error {
	if damage := s.damage.Load(); damage != nil {
		return *damage
	}
	return nil
}

// noteDamage passes err on, and stops all writing if it shows damage.
func (s *Store) noteDamage(err error) error {
	if isDamage(err) {
		err = s.damaged(err.Error())
	}
	if errors.Is(err, ErrDamaged) {
		s.damage.CompareAndSwap(nil, &err)
	}
	return err
}

// Verify reads the whole archive, and returns ErrDamaged if its structure is broken.
func (s *Store) Verify(ctx context.Context) error {
	finding, err := findDamage(ctx, s.Path(), "quick_check")
	if finding != "" {
		err = s.damaged(finding)
	}
	return s.noteDamage(err)
}

// verifyAtOpen runs before anything can write to the file.
func (s *Store) verifyAtOpen() error {
	file, err := os.Stat(s.Path())
	if err != nil {
		return err
	}
	check := "quick_check"
	if file.Size() > CheckedAtOpen {
		check = ""
	}
	finding, err := findDamage(context.Background(), s.Path(), check)
	if finding != "" {
		return s.damaged(finding)
	}
	return err
}

// findDamage says what is wrong with an archive file, or "" if nothing is. check is a pragma, or "" to read only the header and schema.
func findDamage(ctx context.Context, path, check string) (finding string, err error) {
	// SQLite would take an empty file for a new database, and delete the WAL beside it.
	if file, err := os.Stat(path); err != nil {
		return "", err
	} else if file.Size() == 0 {
		return "the file is empty", nil
	}
	db, err := sql.Open("sqlite", dataSource(path, "mode=ro"))
	if err != nil {
		return "", err
	}
	defer db.Close()
	var owner int
	verdict := "ok"
	err = db.QueryRowContext(ctx, "SELECT application_id FROM pragma_application_id").Scan(&owner)
	if err == nil && owner == applicationID && check != "" {
		err = db.QueryRowContext(ctx, "PRAGMA "+check+"(1)").Scan(&verdict)
	}
	switch {
	case isDamage(err):
		return err.Error(), nil
	case err != nil:
		return "", fmt.Errorf("read %s: %w", filepath.Base(path), err)
	case owner != applicationID:
		return "it is another program's database", nil
	case verdict != "ok":
		return verdict[strings.LastIndex(verdict, "\n")+1:], nil
	}
	return "", nil
}
