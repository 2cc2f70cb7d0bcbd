package settings

import (
	"errors"
	"maps"
	"slices"

	"shelfd/internal/config"
)

type entryName struct{ Table, Name string }

// Clash is a stored entry that is kept but not in force. An edit of the file
// must not stop the appliance over an entry that only the browser can mend.
type Clash struct {
	entryName
	Problem *config.Problem
}

type merged struct {
	config  config.Config
	clashes []Clash
}

func storeFields(s *config.Store) map[string]*string {
	return map[string]*string{"name": &s.Name, "currency": &s.Currency, "time_zone": &s.TimeZone, "region": &s.Region}
}

// merge puts the stored settings after the file's, and sets aside stored entries until the whole is right.
func (s *Settings) merge(extra stored) (*merged, error) {
	m := &merged{config: s.file}
	fields := storeFields(&m.config.Store)
	for key, value := range storeFields(&extra.Store) {
		if *value != "" && !s.file.Declares(key) {
			*fields[key] = *value
		}
	}
	setAside := map[string]func(entry int) (string, bool){}
	join(m, setAside, config.ReaderList, extra.Lists)
	join(m, setAside, config.ShelfList, extra.Lists)
	join(m, setAside, config.DestinationList, extra.Lists)
	join(m, setAside, config.SourceList, extra.Lists)
	join(m, setAside, config.QueryList, extra.Lists)
	for {
		err := s.check(m.config)
		var problem *config.Problem
		if !errors.As(err, &problem) || problem.Entry == 0 {
			return m, err
		}
		name, wasStored := setAside[problem.Table](problem.Entry)
		if !wasStored {
			return nil, err
		}
		m.clashes = append(m.clashes, Clash{entryName{problem.Table, name}, problem})
	}
}

// join appends one list's stored entries, and notes how to take one of them out again.
func join[E config.Entry](m *merged, setAside map[string]func(int) (string, bool), list config.List[E], extra config.Lists) {
	entries := list.In(&m.config.Lists)
	declared := len(*entries)
	*entries = append(append([]E{}, *entries...), *list.In(&extra)...)
	setAside[list.Table] = func(entry int) (string, bool) {
		if entry <= declared {
			return "", false
		}
		name := (*entries)[entry-1].Key()
		*entries = slices.Delete(*entries, entry-1, entry)
		return name, true
	}
}

func (s *Settings) check(c config.Config) error {
	for _, check := range s.checks {
		if err := check(c); err != nil {
			return err
		}
	}
	return nil
}

// DeclaredKeys lists the single settings that the config file sets.
func (s *Settings) DeclaredKeys() []string {
	keys := slices.Sorted(maps.Keys(storeFields(&s.file.Store)))
	return slices.DeleteFunc(keys, func(key string) bool { return !s.file.Declares(key) })
}
