/* SPDX-License-Identifier: MIT */
/* When preloaded, makes libcurl list the protocols of one that was configured --disable-smtp. */
#include <curl/curl.h>
#include <stddef.h>

curl_version_info_data *curl_version_info(CURLversion age)
{
    static const char *const protocols[] = {"file", "ftp", "ftps", "http", "https", NULL};
    static curl_version_info_data data = {.protocols = protocols};

    data.age = age;
    return &data;
}
