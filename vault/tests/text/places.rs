//! Coordinates, in each notation that cameras, receivers and maps have.

use crate::check;

#[test]
fn degrees_and_minutes_are_masked_however_they_are_written() {
    check(&[
        r#"GPS Latitude   : «ADDRESS 47 deg 3' 52.10" N»"#,
        r#"GPS Position   : «ADDRESS 47 deg 3' 52.10" N», «ADDRESS 8 deg 18' 9.47" E»"#,
        r#""GPSLongitude": "«ADDRESS 108 deg 18' 9.47\" W»","#,
        r#"a.jpg,"«ADDRESS 47 deg 3' 52.10"" N»",North"#,
        r#"at «ADDRESS 47°3'52»" from here"#,
        "«ADDRESS N 47° 03.868»'",
        "<exif:GPSLatitude>«ADDRESS 47,3.86833N»</exif:GPSLatitude>",
        "exif:GPSLatitude: «ADDRESS 47/1, 3/1, 521/10»",
        "{'GPSLatitude': («ADDRESS 47.0, 3.0, 52.1»)}",
        "$GPGLL,«ADDRESS 4703.868,N,00818.158,E»,V",
        "lat: «ADDRESS 47,06447»",
        "turn it by 30° 15' or 45 deg",
        "long 12345678",
        "latitude: 47.1",
    ]);
}

#[test]
fn a_map_may_have_the_longitude_first() {
    check(&[
        r#"{"type":"Point","coordinates":[«ADDRESS -118.302629,34.064471»]}"#,
        "<coordinates>«ADDRESS 151.102629,-33.764471»,0</coordinates>",
        "POINT(«ADDRESS -118.302629 34.064471»)",
        "weights = [118.302629, 34.064471]",
    ]);
    let point = "[«ADDRESS -118.302629,34.064471»],";
    check(&[&format!(r#""coordinates":[{}]"#, point.repeat(40))]);
}

#[test]
fn links_videos_and_histories_hide_no_place() {
    check(&[
        "openstreetmap.org/#map=19/«ADDRESS 47.06447/-8.30263»",
        "data=!«ADDRESS 3d47.064471»!«ADDRESS 4d-8.302629»",
        "location : +«ADDRESS 47.0645-008.3026»+436.000/",
        r#"{"latitudeE7": «ADDRESS 470644710», "longitudeE7": «ADDRESS -83026290»}"#,
        r#"{"latLng": "«ADDRESS 47.0644710°, -8.3026290»°"}"#,
    ]);
}

#[test]
fn a_header_labels_each_angle_that_is_fine_enough() {
    check(&[
        "lat,note,lon\n«ADDRESS 47.06447123456789»,hut,«ADDRESS -8.30262912345678»\n47.1,lake,8.3",
        "Name\nDOB\nLat\nPlan\n«PERSON Ilse Brandl»\n«DOB 1971-05-02»\n47.1\nGold\n\
         «PERSON Tomas Vrba»\n«DOB 1980-11-23»\n48.2\nGold",
    ]);
}
