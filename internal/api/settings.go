package api

import (
	"errors"
	"net/http"
	"slices"

	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

const settingsPath = "/api/v1/settings"

type settingsView struct {
	Store config.Store `json:"store"`
	config.Lists
	// Declared names, for "store" and each list, what the config file sets and the browser cannot.
	Declared map[string][]string `json:"declared"`
}

func (s *Services) settingsRoutes() []web.Route {
	return slices.Concat(
		[]web.Route{
			{Method: http.MethodGet, Path: settingsPath, Role: web.RoleAdmin, Handler: s.getSettings},
			{Method: http.MethodPut, Path: settingsPath + "/store", Role: web.RoleAdmin, Handler: s.putStore},
		},
		listRoutes(s, config.ReaderList),
		listRoutes(s, config.ShelfList),
		listRoutes(s, config.DestinationList),
		listRoutes(s, config.SourceList),
		listRoutes(s, config.QueryList),
	)
}

func (s *Services) getSettings(w http.ResponseWriter, _ *http.Request) error {
	current, file := s.Settings.Current(), s.Settings.File()
	declared := map[string][]string{"store": s.Settings.DeclaredKeys()}
	noteDeclared(declared, config.ReaderList, file)
	noteDeclared(declared, config.ShelfList, file)
	noteDeclared(declared, config.DestinationList, file)
	noteDeclared(declared, config.SourceList, file)
	noteDeclared(declared, config.QueryList, file)
	return httpapi.Write(w, settingsView{current.Store, current.Lists, declared})
}

func noteDeclared[E config.Entry](declared map[string][]string, list config.List[E], file config.Config) {
	keys := []string{}
	for _, entry := range *list.In(&file.Lists) {
		keys = append(keys, entry.Key())
	}
	declared[list.Plural] = keys
}

func (s *Services) putStore(w http.ResponseWriter, r *http.Request) error {
	values, err := httpapi.Read[config.Store](w, r)
	if err != nil {
		return err
	}
	return httpapi.NoContent(w, settingsProblem(s.Settings.SetStore(r.Context(), values)))
}

func listRoutes[E config.Entry](s *Services, list config.List[E]) []web.Route {
	put := func(w http.ResponseWriter, r *http.Request) error {
		entry, err := httpapi.Read[E](w, r)
		if err != nil {
			return err
		}
		if name := httpapi.PathValue(r, "name"); name != entry.Key() {
			return httpapi.Errorf(http.StatusBadRequest, "the path names %q and the body %q; use one name in both", name, entry.Key())
		}
		return httpapi.NoContent(w, settingsProblem(settings.Put(r.Context(), s.Settings, list, entry)))
	}
	remove := func(w http.ResponseWriter, r *http.Request) error {
		return httpapi.NoContent(w, settingsProblem(settings.Delete(r.Context(), s.Settings, list, httpapi.PathValue(r, "name"))))
	}
	path := settingsPath + "/" + list.Plural + "/{name}"
	return []web.Route{
		{Method: http.MethodPut, Path: path, Role: web.RoleAdmin, Handler: put},
		{Method: http.MethodDelete, Path: path, Role: web.RoleAdmin, Handler: remove},
	}
}

// settingsProblem gives a refused setting its HTTP form.
func settingsProblem(err error) error {
	var wrong *config.Problem
	switch {
	case errors.As(err, &wrong):
		problem := httpapi.Errorf(http.StatusUnprocessableEntity, "%v", err)
		problem.Code, problem.Field = "wrong_setting", wrong.Key
		return problem
	case errors.Is(err, settings.ErrDeclared):
		problem := httpapi.Errorf(http.StatusConflict, "%v", err)
		problem.Code = "declared_in_file"
		return problem
	case errors.Is(err, settings.ErrNotFound):
		return httpapi.Errorf(http.StatusNotFound, "%v", err)
	}
	return err
}
