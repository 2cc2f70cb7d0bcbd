paths:
  /api/v1/products:
    get:
      summary: List or search the catalogue, in the order of ids
      parameters:
        - {name: q, in: query, description: "Words of a name, brand, SKU or barcode", schema: {type: string}}
        - {name: after, in: query, description: The page before's next, schema: {type: integer}}
        - {$ref: "#/components/parameters/CatalogLimit"}
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                properties:
                  products: {type: array, items: {$ref: "#/components/schemas/CatalogEntry"}}
                  total: {type: integer, description: "The whole catalogue, on the first page"}
                  next: {type: integer}
    post:
      summary: Add a product
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/CatalogEntry"}}}}
      responses:
        "201": {description: The product, content: {application/json: {schema: {$ref: "#/components/schemas/CatalogEntry"}}}}
        "409": {description: An import is running}
  /api/v1/products/{id}:
    get:
      summary: One product
      parameters: [{$ref: "#/components/parameters/ProductID"}]
      responses:
        "200": {description: The product, content: {application/json: {schema: {$ref: "#/components/schemas/CatalogEntry"}}}}
    put:
      summary: Replace a product's facts
      parameters: [{$ref: "#/components/parameters/ProductID"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/CatalogEntry"}}}}
      responses:
        "200": {description: The product, content: {application/json: {schema: {$ref: "#/components/schemas/CatalogEntry"}}}}
        "409": {description: An import is running}
    delete:
      summary: Remove a product
      parameters: [{$ref: "#/components/parameters/ProductID"}]
      responses:
        "204": {description: Removed}
  /api/v1/products/{id}/picture:
    put:
      summary: Upload a JPEG, PNG, GIF, WebP, AVIF or SVG picture of up to 8 MiB
      parameters: [{$ref: "#/components/parameters/ProductID"}]
      requestBody: {required: true, content: {image/*: {schema: {type: string, format: binary}}}}
      responses:
        "200": {description: The product, content: {application/json: {schema: {$ref: "#/components/schemas/CatalogEntry"}}}}
    delete:
      summary: Remove the uploaded picture
      parameters: [{$ref: "#/components/parameters/ProductID"}]
      responses:
        "204": {description: Removed}
  /api/v1/pictures/{id}:
    get:
      summary: The picture that a product's picture field names
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The picture, content: {image/*: {schema: {type: string, format: binary}}}}
  /api/v1/catalog/pictures:
    get:
      summary: How many pictures are kept, and why others could not be fetched
      responses:
        "200":
          description: The counts
          content:
            application/json:
              schema:
                type: object
                properties:
                  kept: {type: integer}
                  bytes: {type: integer}
                  failed: {type: integer}
                  faults: {type: array, items: {type: object, properties: {message: {type: string}, count: {type: integer}}}}
  /api/v1/catalog/pictures/retry:
    post:
      summary: Try the failed fetches again
      responses:
        "204": {description: They will be tried}
  /api/v1/catalog/import:
    post:
      summary: Import a product file, all or nothing
      parameters:
        - {$ref: "#/components/parameters/TableDryRun"}
        - {$ref: "#/components/parameters/TableMap"}
        - {$ref: "#/components/parameters/TableEncoding"}
        - {$ref: "#/components/parameters/TableSheet"}
        - {$ref: "#/components/parameters/TableHeaderRow"}
        - {name: decimal, in: query, schema: {type: string, enum: [".", ","]}}
        - {name: deactivate_missing, in: query, schema: {type: boolean}}
      requestBody: {required: true, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
      responses:
        "200": {description: The report, content: {application/json: {schema: {$ref: "#/components/schemas/ImportReport"}}}}
        "409": {description: Another import is running}
        "422": {description: "The file cannot be read; code says why, such as needs_columns or ambiguous_price"}
    get:
      summary: How far the running import has come
      responses:
        "200":
          description: The progress
          content:
            application/json:
              schema:
                type: object
                properties:
                  running: {type: boolean}
                  phase: {type: string, enum: [reading, matching, comparing, writing, finishing]}
                  rows: {type: integer}
                  total: {type: integer}
  /api/v1/ties:
    get:
      summary: List the tags that are tied to products
      parameters:
        - {name: after, in: query, description: The page before's next, schema: {type: string}}
        - {$ref: "#/components/parameters/CatalogLimit"}
      responses:
        "200": {description: "ties, each with tag and product; products, by key; and next"}
  /api/v1/ties/unknown:
    get:
      summary: The tags on shelves and in hands whose product is not known, the last lifted first
      parameters: [{$ref: "#/components/parameters/CatalogLimit"}]
      responses:
        "200": {description: "tags, each with tag, shelf, state, and product if it has a key that the catalogue lacks"}
  /api/v1/ties/import:
    post:
      summary: Tie the tags in a table
      parameters:
        - {$ref: "#/components/parameters/TableDryRun"}
        - {$ref: "#/components/parameters/TableMap"}
        - {$ref: "#/components/parameters/TableEncoding"}
        - {$ref: "#/components/parameters/TableSheet"}
        - {$ref: "#/components/parameters/TableHeaderRow"}
      requestBody: {required: true, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
      responses:
        "200": {description: "header, columns (by field), added, changed, unchanged, skipped and warnings"}
        "422": {description: "The file cannot be read; with the code needs_columns, choices lists its columns"}
  /api/v1/ties/{tag}:
    put:
      summary: Tie a tag to a product
      parameters: [{name: tag, in: path, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {gtin: {type: string}, sku: {type: string}, key: {type: string}}}}}
      responses:
        "200": {description: "tag, product, and known, which says whether the catalogue has it"}
    delete:
      summary: Untie a tag
      parameters: [{name: tag, in: path, required: true, schema: {type: string}}]
      responses:
        "204": {description: Untied}
  /api/v1/sales:
    post:
      summary: Report one receipt; the same id again changes nothing
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, lines]
              properties:
                id: {type: string, maxLength: 200}
                time: {type: string, format: date-time}
                lines:
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items:
                    type: object
                    properties:
                      gtin: {type: string}
                      sku: {type: string}
                      tag: {type: string}
                      quantity: {type: integer, default: 1, description: Negative for a refund}
      responses:
        "200": {description: "id, repeated, and unknown, the products that the catalogue lacks"}
        "400": {description: "A line is wrong, and nothing was stored; field names it"}
  /api/v1/sales/import:
    post:
      summary: Take the sales in a till's export
      parameters:
        - {$ref: "#/components/parameters/TableDryRun"}
        - {$ref: "#/components/parameters/TableMap"}
        - {$ref: "#/components/parameters/TableEncoding"}
        - {$ref: "#/components/parameters/TableSheet"}
        - {$ref: "#/components/parameters/TableHeaderRow"}
      requestBody: {required: true, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
      responses:
        "200": {description: "header, columns (by field), rows, sales, refunds, repeated, skipped and warnings"}
        "422": {description: "The file cannot be read; with the code needs_columns, choices lists its columns"}
components:
  parameters:
    ProductID: {name: id, in: path, required: true, schema: {type: integer}}
    CatalogLimit: {name: limit, in: query, schema: {type: integer, default: 100, minimum: 1, maximum: 1000}}
    TableDryRun: {name: dry_run, in: query, description: Report and change nothing, schema: {type: boolean}}
    TableMap:
      name: map
      in: query
      description: "FIELD=COLUMN, where COLUMN is a name, a position such as #3, or empty for none"
      schema: {type: array, items: {type: string}}
    TableEncoding: {name: encoding, in: query, schema: {type: string}}
    TableSheet: {name: sheet, in: query, schema: {type: string}}
    TableHeaderRow: {name: header_row, in: query, description: "A line number, or none", schema: {type: string}}
  schemas:
    CatalogEntry:
      type: object
      properties:
        id: {type: integer, readOnly: true}
        key: {type: string, readOnly: true}
        gtin: {type: string}
        other_gtin: {type: string, readOnly: true}
        sku: {type: string}
        name: {type: string}
        variant: {type: string}
        price: {type: string}
        sale_price: {type: string}
        currency: {type: string}
        brand: {type: string}
        category: {type: string}
        description: {type: string}
        picture: {type: string, readOnly: true, description: Where the appliance serves it}
        picture_url: {type: string, description: Where it is fetched from}
        attributes: {type: object, additionalProperties: {type: string}}
        inactive: {type: boolean}
    ImportNote:
      type: object
      properties:
        code: {type: string}
        message: {type: string}
        mend: {type: string}
        count: {type: integer}
        examples: {type: array, items: {type: object, properties: {line: {type: integer}, value: {type: string}}}}
    ImportReport:
      type: object
      properties:
        dry_run: {type: boolean}
        file: {type: object, description: "format, encoding, separator, sheet, sheets and header_row, as they were found"}
        shop: {type: string, enum: [shopify, square, woocommerce]}
        needs_columns: {type: boolean, description: "In a dry run, the columns must be mapped before any row is read"}
        fields: {type: array, items: {type: string}}
        columns:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              field: {type: string, description: "One of fields; shop for a shop's own ids and options; empty for an attribute"}
              examples: {type: array, items: {type: string}}
        preview: {type: array, items: {$ref: "#/components/schemas/CatalogEntry"}}
        rows: {type: integer}
        added: {type: integer}
        changed: {type: integer}
        unchanged: {type: integer}
        deactivated: {type: integer}
        skipped: {type: array, items: {$ref: "#/components/schemas/ImportNote"}}
        warnings: {type: array, items: {$ref: "#/components/schemas/ImportNote"}}
