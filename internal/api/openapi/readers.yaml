paths:
  /api/v1/readers:
    get:
      summary: Each reader's state, faults, counters and latest reads
      responses:
        "200":
          description: The readers
          content:
            application/json:
              schema:
                type: object
                properties:
                  readers: {type: array, items: {$ref: "#/components/schemas/ReaderStatus"}}
    post:
      summary: Add a reader, making a password for one that connects to shelfd
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: The keys of a [[reader]] table.
              required: [name, profile]
              properties:
                name: {type: string}
                profile: {type: string}
                url: {type: string}
                topic: {type: string}
                status_topic: {type: string}
                webhook: {type: boolean}
      responses:
        "201":
          description: What to enter on the device
          content: {application/json: {schema: {$ref: "#/components/schemas/ReaderHookUp"}}}
        "422": {description: A setting is wrong or the name is taken}
  /api/v1/readers/{name}/live:
    get:
      summary: Each tag heard lately on each antenna, latest arrival first
      description: The list grows for as long as it is asked for at least every 30 seconds.
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: The sightings
          content:
            application/json:
              schema:
                type: object
                properties:
                  sightings: {type: array, items: {$ref: "#/components/schemas/ReaderSighting"}}
        "404": {description: No such reader}
  /api/v1/readers/{name}/password:
    post:
      summary: Replace a reader's password
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: What to enter on the device
          content: {application/json: {schema: {$ref: "#/components/schemas/ReaderHookUp"}}}
        "404": {description: No such reader}
        "409": {description: The config file declares the reader}
  /api/v1/readers/{name}/webhook:
    post:
      summary: Where a webhook reader posts its reads
      description: Takes the reader's own password as Basic or Bearer authorization, or as token.
      security: []
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
        - {name: token, in: query, schema: {type: string}}
      responses:
        "200": {description: "What the body changed is on disk. A broken body is counted and skipped."}
        "401": {description: Wrong reader or password}
        "413": {description: The body is over 4 MiB}
        "503": {description: Not stored; send it again}
  /api/v1/profiles:
    get:
      summary: The device profiles, and what is wrong with any file that cannot be used
      responses:
        "200":
          description: The profiles
          content:
            application/json:
              schema:
                type: object
                properties:
                  problems: {type: array, items: {type: string}}
                  profiles:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        title: {type: string}
                        link: {type: string, enum: [serial, message, llrp]}
                        reports: {type: string, enum: [continuous, change, once, weight]}
                        setup: {type: array, items: {type: string}}
                        built_in: {type: boolean}
  /api/v1/topics:
    get:
      summary: Topics on the built-in broker that no reader takes, with the profile that fits
      responses:
        "200":
          description: The topics
          content:
            application/json:
              schema:
                type: object
                properties:
                  topics:
                    type: array
                    items:
                      type: object
                      properties:
                        topic: {type: string}
                        messages: {type: integer}
                        last_heard: {type: string, format: date-time}
                        sample: {type: string}
                        profile: {type: string}
                        name: {type: string, description: A free name for the new reader}
                        filter: {type: string, description: The new reader's topic}
                        status_topic: {type: string}
                        adoptable: {type: boolean}
                  refused_sign_ins:
                    type: array
                    description: Devices that the broker turned away in the last hour, newest first
                    items:
                      type: object
                      properties:
                        client_id: {type: string}
                        address: {type: string}
                        username: {type: string}
                        time: {type: string, format: date-time}
                        attempts: {type: integer}
                        reader: {type: string, description: The reader whose user name it gave}
                        code: {type: string, enum: [unknown_device, credentials]}
                        message: {type: string}
                        mend: {type: string}
components:
  schemas:
    ReaderFault:
      type: object
      properties:
        code: {type: string}
        message: {type: string}
        mend: {type: string}
    ReaderSighting:
      type: object
      properties:
        tag: {type: string}
        antenna: {type: integer}
        rssi_dbm: {type: number}
        grams: {type: number}
        time: {type: string, format: date-time}
        since: {type: string, format: date-time}
        reads: {type: integer}
    ReaderStatus:
      type: object
      properties:
        name: {type: string}
        state: {type: string, enum: [waiting, up, down]}
        since: {type: string, format: date-time}
        profile: {type: string}
        title: {type: string}
        link: {type: string, enum: [serial, llrp, mqtt, stream, broker, webhook]}
        device: {type: string}
        items: {type: integer}
        fault: {$ref: "#/components/schemas/ReaderFault"}
        warnings: {type: array, items: {$ref: "#/components/schemas/ReaderFault"}}
        last_heard: {type: string, format: date-time}
        reads: {type: integer}
        stale_reads: {type: integer}
        bad_messages: {type: integer}
        last_bad_cause: {type: string}
        skipped_bytes: {type: integer}
        failures: {type: integer}
        recent: {type: array, items: {$ref: "#/components/schemas/ReaderSighting"}}
        antennas:
          type: array
          items:
            type: object
            properties:
              antenna: {type: integer}
              disconnected: {type: boolean}
              reads: {type: integer}
              last: {$ref: "#/components/schemas/ReaderSighting"}
    ReaderHookUp:
      type: object
      properties:
        name: {type: string}
        address: {type: string}
        topic: {type: string}
        username: {type: string}
        password: {type: string, description: Shown this once}
        setup: {type: array, items: {type: string}}
        warnings: {type: array, items: {$ref: "#/components/schemas/ReaderFault"}}
