package config

// Catalog is the [catalog] table.
type Catalog struct {
	// FetchPictures lets shelfd download the pictures whose addresses a product file gives.
	FetchPictures bool `toml:"fetch_pictures"`
	// AllowPrivatePictures lets it download them from the store's own network too.
	AllowPrivatePictures bool `toml:"allow_private_pictures"`
	// PicturesMB is the room that pictures may take in the archive.
	PicturesMB int `toml:"pictures_mb"`
}

func defaultCatalog() Catalog { return Catalog{FetchPictures: true, PicturesMB: 500} }

func (c Catalog) check() error {
	const most = 100_000
	if c.PicturesMB < 1 || c.PicturesMB > most {
		return Wrong("pictures_mb", "%d is out of range", c.PicturesMB).WithFix("choose between 1 and %d", most)
	}
	return nil
}
