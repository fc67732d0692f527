<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="rows">
    <xsl:for-each select="row"><xsl:sort select="@n"/><xsl:value-of select="."/></xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
