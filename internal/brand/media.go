package brand

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/disk"
	"shelfd/store"
)

// spareDiskBytes are left for events, however much room the brand has.
const spareDiskBytes = 200_000_000

var (
	errNoMedia = fault.New(fault.NotFound, "", "there is no such file").
			WithFix("the brand gives the names of its files")
	errDiskFull = fault.New(fault.NoSpace, "media_disk_full", "the box's disk is too full for this file").
			WithFix("free some space, or use a smaller file")
	errBusy = fault.New(fault.Conflict, "media_busy", "other large files are being uploaded").
		WithFix("try again when they are done")
)

// Upload is a file that the box now holds.
type Upload struct {
	Name  MediaName `json:"name"`
	Bytes int64     `json:"bytes"`
}

// OpenMedia reads one of the brand's files, from one goroutine.
func (s *Service) OpenMedia(ctx context.Context, name MediaName) (*io.SectionReader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, found := s.files[name]
	if !found {
		return nil, errNoMedia
	}
	return s.read(ctx, f), nil
}

// addMedia keeps a file for a brand that is yet to be saved. size is negative if it is not known.
func (s *Service) addMedia(ctx context.Context, from io.Reader, size int64) (Upload, error) {
	part := make([]byte, partBytes)
	start, err := readPart(from, part)
	if err != nil {
		return Upload{}, err
	}
	format := formatOf(start)
	if format == "" {
		return Upload{}, errUnknownFormat
	}
	if err := s.checkSize(format, size); err != nil {
		return Upload{}, err
	}
	var f file
	err = s.archive.Write(ctx, func(tx *store.Tx) error {
		return tx.QueryRow(`INSERT INTO brand_media DEFAULT VALUES RETURNING id`).Scan(&f.id)
	})
	if err != nil {
		return Upload{}, err
	}
	kept := false
	defer func() { s.endUpload(f, kept) }()

	digest := sha256.New()
	for part = start; len(part) > 0; {
		if err := s.checkSize(format, f.bytes+int64(len(part))); err != nil {
			return Upload{}, err
		}
		if err := s.appendPart(ctx, &f, part); err != nil {
			return Upload{}, err
		}
		digest.Write(part)
		if part, err = readPart(from, part[:partBytes]); err != nil {
			return Upload{}, err
		}
	}
	if err := inspect(format, s.read(ctx, f), f.bytes); err != nil {
		return Upload{}, err
	}
	name := MediaName(fmt.Sprintf("%x.%s", digest.Sum(nil)[:digestBytes], format))
	kept, err = s.publish(ctx, name, f)
	return Upload{name, f.bytes}, err
}

// readPart fills part unless the file ends. Unlike io.ReadFull, it tells a broken upload from a finished one.
func readPart(from io.Reader, part []byte) ([]byte, error) {
	for filled := 0; filled < len(part); {
		n, err := from.Read(part[filled:])
		filled += n
		switch {
		case errors.Is(err, io.EOF):
			return part[:filled], nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errDamaged
		case err != nil:
			return nil, err
		}
	}
	return part, nil
}

func (s *Service) checkSize(format string, size int64) error {
	most := s.room
	if kindOf(mediaTypes[format]) != video {
		most = min(most, maxStillBytes)
	}
	if size > most {
		limit := humanize.Bytes(uint64(most))
		return fault.New(fault.TooLarge, "media_too_large", "the file is larger than %s", limit).
			WithFix("use a smaller one").WithReason("media_too_large", limit)
	}
	return nil
}

func (s *Service) appendPart(ctx context.Context, f *file, part []byte) error {
	space, err := disk.Measure(s.archive.Dir())
	if err != nil {
		return err
	}
	if space.FreeBytes < spareDiskBytes {
		return errDiskFull
	}
	number := f.bytes / partBytes
	f.bytes += int64(len(part))
	s.arriving.Add(int64(len(part)))
	if err := s.sweep(ctx); err != nil {
		return err
	}
	if s.arriving.Load() > s.room {
		return errBusy
	}
	return s.writeGently(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(`INSERT INTO brand_media_parts VALUES (?, ?, ?)`, f.id, number, part)
		return err
	})
}

// publish names a whole file, unless the box has the same one already.
func (s *Service) publish(ctx context.Context, name MediaName, f file) (kept bool, err error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.touch(name) {
		return false, nil
	}
	err = s.archive.Write(ctx, func(tx *store.Tx) error {
		// A file that is being erased may still have the name.
		_, _ = tx.Exec(`UPDATE brand_media SET name = NULL WHERE name = ?`, name) // a Tx keeps its first error
		_, err := tx.Exec(`UPDATE brand_media SET name = ?, bytes = ? WHERE id = ?`, name, f.bytes, f.id)
		return err
	})
	if err != nil {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f.touched = s.now()
	s.files[name] = f
	// In one step with the line above, or a sweep would count the file twice.
	s.arriving.Add(-f.bytes)
	return true, nil
}

func (s *Service) endUpload(f file, kept bool) {
	if kept {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arriving.Add(-f.bytes)
	s.discarded = append(s.discarded, f.id)
	s.discards.Fire()
}

// touch puts off a file's removal, and says whether the box has it.
func (s *Service) touch(name MediaName) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, found := s.files[name]
	if found {
		f.touched = s.now()
		s.files[name] = f
	}
	return found
}
