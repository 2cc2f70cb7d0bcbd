package api

import (
	"database/sql"
	"errors"
	"net/http"
	"strconv"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/pictures"
	"shelfd/internal/httpapi"
	"shelfd/store"
	"shelfd/web"
)

// ProductPage is one page of the catalogue.
type ProductPage struct {
	Products []store.Entry `json:"products"`
	// Total counts the whole catalogue, on the first page only.
	Total *int `json:"total,omitempty"`
	// Next is the "after" of the following page, if there may be one.
	Next int64 `json:"next,omitempty"`
}

func (s *Services) productRoutes() []web.Route {
	const products, product = "/api/v1/products", "/api/v1/products/{id}"
	return []web.Route{
		catalogRoute(http.MethodGet, products, web.RoleStaff, s.listProducts),
		catalogRoute(http.MethodPost, products, web.RoleStaff, func(w http.ResponseWriter, r *http.Request) error { return s.saveProduct(w, r, 0) }),
		catalogRoute(http.MethodGet, product, web.RoleStaff, withProductID(s.getProduct)),
		catalogRoute(http.MethodPut, product, web.RoleStaff, withProductID(s.saveProduct)),
		catalogRoute(http.MethodDelete, product, web.RoleStaff, withProductID(s.deleteProduct)),
		catalogRoute(http.MethodPut, product+"/picture", web.RoleStaff, withProductID(s.uploadPicture)),
		catalogRoute(http.MethodDelete, product+"/picture", web.RoleStaff, withProductID(s.deletePicture)),
		catalogRoute(http.MethodGet, store.PicturePath+"{id}", web.RoleDisplay, s.servePicture),
		catalogRoute(http.MethodGet, "/api/v1/catalog/pictures", web.RoleStaff, s.pictureStatus),
		catalogRoute(http.MethodPost, "/api/v1/catalog/pictures/retry", web.RoleStaff, s.retryPictures),
	}
}

func withProductID(handle func(http.ResponseWriter, *http.Request, int64) error) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		id, err := strconv.ParseInt(httpapi.PathValue(r, "id"), 10, 64)
		if err != nil || id < 1 {
			return store.ErrNoProduct
		}
		return handle(w, r, id)
	}
}

func (s *Services) listProducts(w http.ResponseWriter, r *http.Request) error {
	limit, err := catalogPageSize(r)
	if err != nil {
		return err
	}
	after, err := wholeParameter(r, "after", 0, 0, 1<<31-1)
	if err != nil {
		return err
	}
	var page ProductPage
	if page.Products, err = s.Store.Entries(r.Context(), r.URL.Query().Get("q"), int64(after), limit); err != nil {
		return err
	}
	if len(page.Products) == limit {
		page.Next = page.Products[limit-1].ID
	}
	if after == 0 {
		total, err := s.Store.CountProducts(r.Context())
		if page.Total = &total; err != nil {
			return err
		}
	}
	return httpapi.Write(w, page)
}

func (s *Services) getProduct(w http.ResponseWriter, r *http.Request, id int64) error {
	entry, err := s.Store.Entry(r.Context(), id)
	if err != nil {
		return err
	}
	return httpapi.Write(w, entry)
}

func (s *Services) saveProduct(w http.ResponseWriter, r *http.Request, id int64) error {
	given, err := httpapi.Read[store.Entry](w, r)
	if err != nil {
		return err
	}
	saved, err := catalog.Save(r.Context(), s.Store, id, given)
	if err != nil {
		return err
	}
	s.Catalog.Pictures.Wake()
	if id == 0 {
		return httpapi.WriteStatus(w, http.StatusCreated, saved)
	}
	return httpapi.Write(w, saved)
}

func (s *Services) deleteProduct(w http.ResponseWriter, r *http.Request, id int64) error {
	defer s.Catalog.Pictures.Wake()
	return httpapi.NoContent(w, s.Store.DeleteProduct(r.Context(), id))
}

func (s *Services) uploadPicture(w http.ResponseWriter, r *http.Request, id int64) error {
	if err := s.Catalog.Pictures.Upload(r.Context(), id, r.Body); err != nil {
		return err
	}
	return s.getProduct(w, r, id)
}

func (s *Services) deletePicture(w http.ResponseWriter, r *http.Request, id int64) error {
	return httpapi.NoContent(w, s.Store.SetPicture(r.Context(), id, store.Picture{}))
}

func (s *Services) servePicture(w http.ResponseWriter, r *http.Request) error {
	picture, err := s.Store.Picture(r.Context(), httpapi.PathValue(r, "id"))
	if errors.Is(err, sql.ErrNoRows) {
		return httpapi.Errorf(http.StatusNotFound, "there is no such picture; a product's own gives its address")
	} else if err == nil {
		pictures.Serve(w, picture)
	}
	return err
}

func (s *Services) pictureStatus(w http.ResponseWriter, r *http.Request) error {
	status, err := s.Store.PictureStatus(r.Context())
	if err != nil {
		return err
	}
	return httpapi.Write(w, status)
}

func (s *Services) retryPictures(w http.ResponseWriter, r *http.Request) error {
	defer s.Catalog.Pictures.Wake()
	return httpapi.NoContent(w, s.Store.RetryPictures(r.Context()))
}
